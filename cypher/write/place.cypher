// Record where the models and pictures are.
MATCH (m:Graphfnd) SET m.place = $place
