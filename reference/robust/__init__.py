"""Robust learning on the Boolean cube, after Gourdeau, Kanade, Kwiatkowska and Worrell."""
