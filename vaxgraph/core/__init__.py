"""What every other layer shares: errors, settings, the calendar, table shapes, the slice."""
