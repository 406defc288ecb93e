"""Looking for the best strategy: sample choices, score their options, fit rules, and race them."""
