"""What any report is made with: fonts, numbers, tables, and rendering to HTML and PDF."""
