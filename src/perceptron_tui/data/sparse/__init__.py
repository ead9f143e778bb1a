"""Tables and features that store only the cells that are not zero."""
