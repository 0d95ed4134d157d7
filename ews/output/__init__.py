"""How results are drawn and sent: PDFs, charts, listings, workbooks and mail."""
