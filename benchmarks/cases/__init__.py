"""What is timed, by the section of docs/speed.md that shows it."""
