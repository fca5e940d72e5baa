export { default } from '../../office365_onedrive/src/Details';
