// Remove data labels that have been corrected.
UNWIND $keys AS wanted
MATCH (v:Verdict {key: wanted}) DETACH DELETE v
