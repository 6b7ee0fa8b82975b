"""What makes exported graphs fast."""
