/* The six AES suites. Each implementation of AES defines SUITE(id, key_bytes, tag_bytes, mode), and then includes this.
 * A build has only one of them. */
const prisec_suite prisec_aes_128_gcm = SUITE(1, 16, 16, gcm);
const prisec_suite prisec_aes_192_gcm = SUITE(2, 24, 16, gcm);
const prisec_suite prisec_aes_256_gcm = SUITE(3, 32, 16, gcm);
const prisec_suite prisec_aes_128_ccm_8 = SUITE(17, 16, 8, ccm);
const prisec_suite prisec_aes_192_ccm_8 = SUITE(18, 24, 8, ccm);
const prisec_suite prisec_aes_256_ccm_8 = SUITE(19, 32, 8, ccm);
