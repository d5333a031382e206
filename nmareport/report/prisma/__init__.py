"""The items of PRISMA-NMA that the report supports."""
