-- Lists a page of a bucket's dirty keys.
--   keys    the dirty set
--   args    the highest score; how many to skip; how many to list
--   result  the keys

for op, dirtyKey in ipairs(KEYS) do
  results[op] = redis.call('ZRANGEBYSCORE', dirtyKey, '-inf', ARGV[3 * op], 'LIMIT', ARGV[3 * op + 1], ARGV[3 * op + 2])
end
return results
