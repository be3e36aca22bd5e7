"""A model file runs in a process of its own, so that a crash or a hang there is only a message here."""
