// Searches that people make in prose and in C, as extended regular expressions.
static const char *const PATTERNS[] = {
    "[Ll]icen[sc]e",
    "^ *[0-9]+\\. +[A-Z]",
    "(copy|modif|distribut)[a-z]*(ing|ed|ion)",
    "[a-z_]+ *\\(([^()]*,)+[^()]*\\)",
    "^# *(if|define|include)",
    "https?://[^ >]+",
    "\"[^\"]{3,20}\"",
    "[[:upper:]]{4,} [[:upper:]]+$",
    "0x[0-9a-fA-F]+|[0-9]+\\.[0-9]+",
    "free software",
};
