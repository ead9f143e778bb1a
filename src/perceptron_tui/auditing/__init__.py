"""Which labels are doubtful, and what they might be instead."""
