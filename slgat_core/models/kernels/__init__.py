"""Fast versions of a few tensor operations. Nothing here is part of the method."""
