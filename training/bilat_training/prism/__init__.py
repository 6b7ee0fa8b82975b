"""PRISM-Net: each breast is read against the other, patch by patch."""
