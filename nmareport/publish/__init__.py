"""HTML, PDF, the output folder, and the kit that figures and sentences share."""
