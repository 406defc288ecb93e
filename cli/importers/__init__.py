"""Reading other people's records: ledgers, spreadsheets of rolls, and Foundry VTT chat logs."""
