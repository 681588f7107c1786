"""The losses, as pure functions of tensors. Each is computed in fp32."""
