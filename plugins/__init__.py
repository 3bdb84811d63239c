"""First-party plugins with heavy dependencies. Each needs the extra of its name."""
