"""Detect minority stress in social-media posts. The names in `__init__.pyi` are the Python API."""

import lazy_loader

# Importing the package stays instant: each name is loaded on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
