// Lead a domain's name, and its former ones, to its new name.
MERGE (a:Alias {name: $old}) SET a.domain = $new;
MATCH (a:Alias) WHERE a.domain = $old SET a.domain = $new;
MATCH (a:Alias) WHERE a.name = $new DELETE a;
