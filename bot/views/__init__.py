"""Messages, components and charts, with all escaping and size limits."""
