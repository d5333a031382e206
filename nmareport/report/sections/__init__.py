"""The sections of the report. Each module gathers what the template of the same name shows."""
