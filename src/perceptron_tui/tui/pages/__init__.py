"""The pages. Each owns its panes, its keys and the actions that only it has."""
