"""From runs to figures: tallies, confidence intervals and pooled rates."""
