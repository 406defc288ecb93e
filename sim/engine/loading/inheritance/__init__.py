"""Templates, and changes to what is inherited from them."""
