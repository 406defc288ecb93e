"""Reading other people's records. `importing.import_file` is the way in.

`kinds` is the table of importers, whose readers in `sheets` and `chats` make a `Reading` of a file.
`sources` reads it as it was read before, `matching` and `overlap` find what the campaign has already,
`calendar` gives the rest their days, and `applying` stores them.
"""
