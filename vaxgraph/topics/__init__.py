"""Topic models and their summaries: texts in, tables out."""
