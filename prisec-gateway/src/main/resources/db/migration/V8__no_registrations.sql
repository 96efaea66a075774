-- The table runs has taken over the first, and CoAP observers' queues are files in the data directory.
DROP TABLE IF EXISTS registrations;
DROP TABLE IF EXISTS observations;
