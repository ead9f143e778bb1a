"""What drives a rule: the generator, order, stopping, history, exact units and models."""
