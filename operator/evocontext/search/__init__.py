"""The mathematics of searching: the space, the genetic operators and space-filling designs."""
