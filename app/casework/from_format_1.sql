-- Fills format 2's tables from copies of format 1's. `details`, `settings` and `records` stay as they are.

-- A mark agreed or disagreed with the verdict on show. Which one that was is known only if the file never had another.
INSERT INTO files (id, path, sha256, signature, integrity, finding, verdict_seen, note)
SELECT id, path, sha256, signature, integrity, review, iif(review = '', '', coalesce(seen, '')), note
FROM old_files LEFT JOIN (
    SELECT file, min(outcome) AS seen FROM old_outcomes GROUP BY file HAVING min(outcome) = max(outcome)
) ON file = id;
UPDATE files SET finding = 'generated' WHERE finding = 'confirmed' AND verdict_seen = 'likely_generated';

INSERT INTO outcomes
SELECT file, settings, outcome, score, error,
       json_extract(json, '$.width'),
       json_extract(json, '$.height'),
       coalesce(json_array_length(json, '$.frames'), 0) > 0,
       json_extract(json, '$.provenance.declares_ai') IS 1,
       json_extract(json, '$.provenance.declares_ai') IS 1 AND outcome = 'likely_generated'
           AND coalesce(score < json_extract(json, '$.threshold'), 1),
       json_extract(json, '$.provenance.c2pa.state') IS 'tampered',
       json_extract(json, '$.device')
FROM old_outcomes LEFT JOIN (SELECT file, settings, iif(json_valid(json), json, NULL) AS json FROM records)
    USING (file, settings);

-- These are format 1's column names, whatever engines there are today.
INSERT INTO scores SELECT file, settings, 'spectrum', spectrum FROM old_outcomes WHERE spectrum IS NOT NULL;
INSERT INTO scores SELECT file, settings, 'landmarks', landmarks FROM old_outcomes WHERE landmarks IS NOT NULL;
INSERT INTO scores SELECT file, settings, 'backbone', backbone FROM old_outcomes WHERE backbone IS NOT NULL;
