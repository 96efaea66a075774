/* AES's S-box for 32 bytes at once, with no table. Word i holds bit i of each byte.
 *
 * The circuit is that of Boyar and Peralta, "A new combinational logic minimization technique with applications to
 * cryptology" (ePrint 2009/191). The gates keep their names from that paper, in which x0 is the highest bit. */
#ifndef PRISEC_AES_SBOX_H
#define PRISEC_AES_SBOX_H

#include <stdint.h>

static void substitute(uint32_t bits[8]) {
    uint32_t x0 = bits[7], x1 = bits[6], x2 = bits[5], x3 = bits[4];
    uint32_t x4 = bits[3], x5 = bits[2], x6 = bits[1], x7 = bits[0];

    /* The linear layer that leads in, with the first products as soon as their factors are there. */
    uint32_t y14 = x3 ^ x5, y13 = x0 ^ x6, y9 = x0 ^ x3, y8 = x0 ^ x5, t0 = x1 ^ x2;
    uint32_t y1 = t0 ^ x7, y4 = y1 ^ x3, y2 = y1 ^ x0, y5 = y1 ^ x6, y12 = y13 ^ y14, y3 = y5 ^ y8;
    uint32_t t1 = x4 ^ y12, y15 = t1 ^ x5, y20 = t1 ^ x1, y6 = y15 ^ x7;
    uint32_t t2 = y12 & y15, t4 = (y3 & y6) ^ t2, t6 = (y4 & x7) ^ t2;
    uint32_t y10 = y15 ^ t0, y11 = y20 ^ y9, y17 = y10 ^ y11;
    uint32_t t12 = y9 & y11, t14 = (y14 & y17) ^ t12, t16 = (y8 & y10) ^ t12;
    uint32_t t21 = t4 ^ t14 ^ y20, t22 = t6 ^ t16 ^ y10 ^ y8;
    uint32_t y7 = x7 ^ y11, y16 = t0 ^ y11, t7 = y13 & y16;
    uint32_t t23 = (y5 & y1) ^ t7 ^ t14 ^ y13 ^ y16, t24 = (y2 & y7) ^ t7 ^ t16 ^ x0 ^ y16;

    /* The inversion in GF(16). */
    uint32_t t25 = t21 ^ t22, t26 = t21 & t23, t27 = t24 ^ t26, t29 = (t25 & t27) ^ t22;
    uint32_t t33 = ((t22 ^ t26) & (t23 ^ t24)) ^ t24, t36 = t24 & (t27 ^ t33), t37 = t36 ^ t23 ^ t33;
    uint32_t t40 = t25 ^ (t29 & (t27 ^ t36));

    /* The last products, and the linear layer that leads out. */
    uint32_t t44 = t33 ^ t37, t43 = t29 ^ t40, t42 = t29 ^ t33, t41 = t40 ^ t37, t45 = t42 ^ t41;
    uint32_t z2 = t33 & x7, z5 = t29 & y7, z12 = t43 & y13, z3 = t43 & y16, z4 = t40 & y1;
    uint32_t z0 = t44 & y15, z10 = t37 & y3, z7 = t45 & y17, z16 = t45 & y14;
    uint32_t t46 = (t42 & y9) ^ z16, t55 = z16 ^ (t41 & y8), t52 = z7 ^ (t41 & y10), t54 = (t42 & y11) ^ z7;
    uint32_t t47 = z10 ^ (t33 & y4), t49 = (t44 & y12) ^ z10, t48 = z5 ^ (t40 & y5);
    uint32_t t51 = z2 ^ z5, t53 = z0 ^ z3, t56 = z12 ^ t48, t57 = z2 ^ z12 ^ t53, t58 = z4 ^ t46, t59 = z3 ^ t54;
    uint32_t t61 = (t29 & y2) ^ t57, t62 = t52 ^ t58, t63 = t49 ^ t58, t64 = z4 ^ t59, t65 = t61 ^ t62;
    uint32_t t66 = (t37 & y6) ^ t63, s3 = t53 ^ t66;
    bits[7] = t59 ^ t63;
    bits[6] = t64 ^ ~s3;
    bits[5] = t55 ^ ~(t64 ^ t65);
    bits[4] = s3;
    bits[3] = t51 ^ t66;
    bits[2] = t47 ^ t65;
    bits[1] = t56 ^ ~t62;
    bits[0] = t48 ^ ~(t46 ^ t57);
}

#endif
