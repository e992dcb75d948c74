"""What a cell holds when it holds nothing."""

SPREADSHEET_ERRORS = (
    *("#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!"),
    *("#NULL!", "#N/A", "#SPILL!", "#ERROR!"),
)
# What R, pandas, SPSS and Excel write for an empty cell. In a post, the words among these are text.
NO_VALUE = ("", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NaT", "NULL", "null", ".", *SPREADSHEET_ERRORS)
