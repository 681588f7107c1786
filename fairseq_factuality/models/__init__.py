"""The architectures, their packed forward pass, and loading and conversion."""
