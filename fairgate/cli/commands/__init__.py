"""One module for each built-in command. Each is registered as a plugin."""
