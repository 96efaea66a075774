/* What the measured writer and reader agrees with the script that plays its gateway. */
#define TOPIC "home/kitchen/light"
#define OWN_TOPIC "home/kitchen/temp"

/* Each event is one of these, a length of two bytes, and that many bytes. A second passes with each. */
enum { LINK_FRAME = 'L', MESSAGE = 'M', READING = 'W', RECONNECTED = 'R' };
