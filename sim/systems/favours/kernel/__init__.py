"""The rules of favours for the compiled engine. Each file mirrors its namesake in the folder above."""
