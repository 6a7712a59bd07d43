//! The registers of transform feedback that the GPU itself changes, or that only packets read.

registers! {
    /// Never checked, since every bit is decoded.
    STREAMOUT {
        VGT_STRMOUT_BUFFER_OFFSET_0 [0x28adc, _, _] * 4 [16] => Decoded;
        CP_STRMOUT_CNTL [0x300fc, _, _] => Decoded;
        GDS_STRMOUT_DWORDS_WRITTEN_0 [_, 0x31088, _] * 4 [4] => Decoded;
        GE_GS_ORDERED_ID_BASE [_, _, 0x309b0] => Decoded;
    }

    /// Checked at a draw with USE_OPAQUE.
    OPAQUE_DRAW {
        VGT_STRMOUT_DRAW_OPAQUE_OFFSET [0x28b28] => Decoded;
        VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE [0x28b2c] => Decoded;
        VGT_STRMOUT_DRAW_OPAQUE_VERTEX_STRIDE [0x28b30] {
            VERTEX_STRIDE [8:0] => Decoded;
        }
    }
}
