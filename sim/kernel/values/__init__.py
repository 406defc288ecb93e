"""Numbers, lists, records and held dice, as a compiled game has them."""
