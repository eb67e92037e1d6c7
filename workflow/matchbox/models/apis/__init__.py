"""The formats that endpoints speak. No I/O."""
