"""Members' import and export files. `reading.read` is the way in, `writing` the way out."""
