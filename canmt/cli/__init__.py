"""The `canmt` command. Command modules import heavy libraries only when they run."""
