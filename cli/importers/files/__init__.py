"""Opening the file being imported: text, a zip, a workbook or a LevelDB folder."""
