"""Work that goes on in a process of its own, the demo's first runs included."""
