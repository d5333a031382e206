"""manuscript.docx: the authors' part of a report, in Word's own styles, tables and captions."""
