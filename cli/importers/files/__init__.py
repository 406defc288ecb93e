"""Opening the file that someone brings: text, a zip, a workbook or a LevelDB folder."""
