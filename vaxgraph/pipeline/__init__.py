"""The only writer: the study folder, its lock, and the stages that are out of date."""
