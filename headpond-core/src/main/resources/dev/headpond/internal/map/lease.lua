-- Takes a lease on an entry that is still what the caller saw, unless the database may be behind for its key.
--   keys    the entry, its marker, its dirty set
--   args    the head that was seen; the lease; its life in ms
--   result  1 granted, 0 changed, 2 Redis is full, 3 dirty, HELD or NEWER_FORMAT

local buckets = readBuckets(3)
for op = 1, #KEYS / 3 do
  local key, bucket = KEYS[3 * op - 2], buckets[KEYS[3 * op - 1]]
  local seen, lease, life = ARGV[3 * op], ARGV[3 * op + 1], ARGV[3 * op + 2]
  if not bucket.open then
    results[op] = whyClosed(bucket)
  elseif head(key) ~= seen or string.sub(lease, 3, 10) ~= TIMELINE then
    results[op] = 0
  elseif redis.call('ZSCORE', KEYS[3 * op], key) then
    results[op] = 3
  else
    results[op] = failed(redis.pcall('SET', key, lease, 'PX', life)) and 2 or 1
  end
end
return results
