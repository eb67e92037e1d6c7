"""Whether two answers agree, part by part."""
