"""The sections of the report. Each turns findings into figures and sentences."""
