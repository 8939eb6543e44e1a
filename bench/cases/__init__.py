"""What is measured, and against which target. Each case returns a section of Markdown."""
