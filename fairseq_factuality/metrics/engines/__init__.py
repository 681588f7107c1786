"""The few kinds of model that all metrics are recipes over."""
