-- Writes an entry, whatever it held.
--   keys    the entry, its marker, its dirty set
--   args    the JSON, or '' to remove
--   result  the version, HELD or NEWER_FORMAT

local buckets = readBuckets(3)
for op = 1, #KEYS / 3 do
  local markerKey, json = KEYS[3 * op - 1], ARGV[op + 2]
  local bucket = buckets[markerKey]
  if bucket.open then
    results[op] = write(KEYS[3 * op - 2], bucket, markerKey, KEYS[3 * op], json == '' and '1N' or '1V', json)
  else
    results[op] = whyClosed(bucket)
  end
end
return commit()
